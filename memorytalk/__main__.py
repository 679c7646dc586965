from memorytalk.cli import main

main()
