from ascientist.cli import main

main()
