find_package(Threads REQUIRED GLOBAL)
vliw5_library(exec BY_FOLDER USES vliw5_arithmetic vliw5_issue vliw5_events PRIVATE vliw5_highway Threads::Threads
              FOLDERS ahead alu lower memory)
