"""The names of parameter-server mode, which is not supported."""

from typing import Any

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
_METHODS: dict[str, Any] = {
    "check_save_pre_patch_done": lambda self, *args, **kwargs: None,
    "get_fl_client": lambda self, *args, **kwargs: None,
    "init_coordinator": lambda self, scopes=None: None,
    "init_server": lambda self, *args, **kwargs: None,
    "init_worker": lambda self, scopes=None: None,
    "load_inference_model": lambda self, path, mode: None,
    "load_model": lambda self, path, mode: None,
    "load_one_table": lambda self, table_id, path, mode: None,
    "make_fl_strategy": lambda self, *args, **kwargs: None,
    "print_table_stat": lambda self, table_id, pass_id, threshold: None,
    "run_server": lambda self, *args, **kwargs: None,
    "save": lambda self, dirname, feed=[], fetch=[], **configs: None,
    "save_cache_model": lambda self, dirname, **configs: None,
    "save_cache_table": lambda self, table_id, pass_id, mem_cache_key_threshold=4000000000: None,
    "save_dense_params": lambda self, executor, dirname, scope, program, var_names=None: None,
    "save_inference_model": lambda self, executor, dirname, feeded_var_names, target_vars, main_program=None, export_for_deployment=True, mode=0: (  # noqa: E501
        None
    ),
    "save_one_table": lambda self, table_id, path, mode: None,
    "save_persistables": lambda self, executor, dirname, main_program=None, mode=0: None,
    "server_endpoints": lambda self, to_string=False: None,
    "server_index": lambda self, *args, **kwargs: None,
    "server_num": lambda self, *args, **kwargs: None,
    "set_date": lambda self, table_id, day_id: None,
    "shrink": lambda self, threshold=None: None,
    "stop_worker": lambda self, *args, **kwargs: None,
}
METHODS = {name: refused_function(name, PARAMETER_SERVER, takes) for name, takes in _METHODS.items()}
