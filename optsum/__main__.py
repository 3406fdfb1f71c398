from optsum.cli.main import main

main()
