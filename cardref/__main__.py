from cardref.cli import main

raise SystemExit(main())
