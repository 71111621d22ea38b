record View {
  ref target: int; // error
}
var view: View;
