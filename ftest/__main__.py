from ftest.cli.main import main

main()
