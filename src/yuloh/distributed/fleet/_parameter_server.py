"""The names of parameter-server mode, which is not supported."""

from .._refusals import PARAMETER_SERVER, refused_class, refused_function

MultiSlotDataGenerator = refused_class("MultiSlotDataGenerator", PARAMETER_SERVER)
MultiSlotStringDataGenerator = refused_class("MultiSlotStringDataGenerator", PARAMETER_SERVER)
CountFilterEntry = refused_class("CountFilterEntry", PARAMETER_SERVER, lambda count_filter: None)
InMemoryDataset = refused_class("InMemoryDataset", PARAMETER_SERVER)
ProbabilityEntry = refused_class("ProbabilityEntry", PARAMETER_SERVER, lambda probability: None)
QueueDataset = refused_class("QueueDataset", PARAMETER_SERVER)
ShowClickEntry = refused_class("ShowClickEntry", PARAMETER_SERVER, lambda show_name, click_name: None)
DistributedInfer = refused_class(
    "DistributedInfer", PARAMETER_SERVER, lambda main_program=None, startup_program=None: None
)

# Methods of `Fleet`, and so functions of the module `fleet`.
METHODS = {
    name: refused_function(name, PARAMETER_SERVER)
    for name in (
        *("check_save_pre_patch_done", "get_fl_client", "init_coordinator", "init_server", "init_worker"),
        *("load_inference_model", "load_model", "load_one_table", "make_fl_strategy", "print_table_stat"),
        *("run_server", "save", "save_cache_model", "save_cache_table", "save_dense_params", "set_date"),
        *("save_inference_model", "save_one_table", "save_persistables", "server_endpoints", "server_index"),
        *("server_num", "shrink", "stop_worker"),
    )
}
