from errpara.cli.main import main

main()
