// `write` and its kin, which every program can already see.

public use Output;
