use NoSuchModule; // error
