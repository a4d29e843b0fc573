int step() { return 3; }
