from dentview.cli.main import main

raise SystemExit(main())
