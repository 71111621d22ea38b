// Queries on types. Every program sees them; this module lets them be named as `Types.isInt`, or imported.

public use TypeQueries;
public import Base.{min, max};
