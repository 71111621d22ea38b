proc nothingBack() { }
proc run(): real { return nothingBack(); } // error
const check = run();
