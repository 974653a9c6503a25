#include <nef/cli.hpp>
#include <nef/model.hpp>

int main(int argc, char** argv) {
  return nef::run_command_line(argc, argv, nef::standard_catalogue());
}
