"""The names of parameter-server mode, which is not supported."""

from .._refusals import PARAMETER_SERVER, refused_class, refused_function

init_server = refused_function("init_server", PARAMETER_SERVER)
run_server = refused_function("run_server", PARAMETER_SERVER)
init_worker = refused_function("init_worker", PARAMETER_SERVER)
stop_worker = refused_function("stop_worker", PARAMETER_SERVER)
MultiSlotDataGenerator = refused_class("MultiSlotDataGenerator", PARAMETER_SERVER)
MultiSlotStringDataGenerator = refused_class("MultiSlotStringDataGenerator", PARAMETER_SERVER)
UtilBase = refused_class("UtilBase", PARAMETER_SERVER)
CountFilterEntry = refused_class("CountFilterEntry", PARAMETER_SERVER)
InMemoryDataset = refused_class("InMemoryDataset", PARAMETER_SERVER)
ProbabilityEntry = refused_class("ProbabilityEntry", PARAMETER_SERVER)
QueueDataset = refused_class("QueueDataset", PARAMETER_SERVER)
ShowClickEntry = refused_class("ShowClickEntry", PARAMETER_SERVER)
