from rulemill.cli.app import main

main()
