// Nilability, management and casts between classes. The program ends by unwrapping nil.
class Animal { var legs = 4; }
class Dog: Animal { }
class Bird: Animal { }

type Owned = owned Dog;
writeln((Owned:borrowed):string, "; ", (Owned?):string, "; ", (Owned:shared class?):string, "; ",
        ((unmanaged Dog?):class):string);
writeln((isSubtype(Dog, Animal), isSubtype(owned Dog, owned Animal?), isSubtype(owned Dog?, owned Dog),
         isCoercible(shared Dog, borrowed Animal?), isCoercible(owned Dog, shared Dog)));

var pet: owned Animal = new Dog();
const borrowedPet = pet.borrow();
writeln((borrowedPet:Dog?, borrowedPet:Bird?, borrowedPet:Dog == pet, pet == new Dog()));
try { writeln(borrowedPet:Bird); } catch e: ClassCastError { writeln("not a bird"); }

var nobody: borrowed Animal?;
try { writeln(nobody:borrowed Animal); } catch e: NilClassError { writeln("nobody"); }

proc find(exists: bool) do return if exists then new Bird?(2) else nil:owned Bird?;
for exists in [true, false] do
  if const bird = find(exists) then writeln(bird.legs, " ", bird.type:string);
  else writeln("no bird");

var common = new Dog():shared Dog;
var asAnimal: shared Animal? = common;
asAnimal!.legs = 3;
writeln(common.legs, " ", (asAnimal:shared Dog?) != nil);

writeln(nobody!.legs);
