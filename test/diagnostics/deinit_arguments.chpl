class Fussy { proc deinit(reason: int) { } } // error
