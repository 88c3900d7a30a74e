"""Runs Transformers translation models through CTranslate2."""
