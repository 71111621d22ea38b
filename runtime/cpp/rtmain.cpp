// The entry point of every executable. It alone names the symbols that the compiler generates, so the runtime's
// library links without them. It includes no header and needs no C++ library.

extern "C" {
struct Program;
extern const Program steeple_program;
extern const unsigned char steeple_images[];

[[noreturn]] void steeple_main(int argc, char **argv, const Program *program, const unsigned char *images);
}

int main(int argc, char **argv) { steeple_main(argc, argv, &steeple_program, steeple_images); }
