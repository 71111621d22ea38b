// A variable with a copy on each locale, held as an array over `rcDomain`.

public use ReplicatedDist;

param rcDomainIx = 1;
const rcDomainBase = {rcDomainIx..rcDomainIx};
const rcDomainMap = new replicatedDist();
const rcDomain = rcDomainBase;
const rcCollectDomain = LocaleSpace;

proc rcReplicate(ref replicatedVar: [] ?t, valToReplicate: t) { replicatedVar[rcDomainIx] = valToReplicate; }
proc rcCollect(replicatedVar: [] ?t, ref collected: [] t) { collected = replicatedVar; }
proc rcLocal(ref replicatedVar: []) ref do return replicatedVar[rcDomainIx];
proc rcRemote(ref replicatedVar: [], remoteLoc: locale) ref do return replicatedVar[rcDomainIx];
