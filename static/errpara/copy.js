for (const button of document.querySelectorAll("[data-copy]")) {
  // Browsers offer the clipboard only on HTTPS and on this machine.
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
  });
}
