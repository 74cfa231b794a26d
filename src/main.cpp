#include "app/commands.hpp"

int main(int argc, char** argv) { return orderonce::app::run_command_line(argc, argv); }
