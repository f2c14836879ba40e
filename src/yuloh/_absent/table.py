# Written by `make api`. Do not edit.

VERSION = "3.3.1"

NAMES = {
    "": """IrGuard pstring raw""",
    "amp.debugging": """compare_accuracy""",
    "cuda": """check_error cudart get_stream_from_external""",
    "device": """get_stream_from_external""",
    "device.cuda": """memory_summary vmm_compact""",
    "device.xpu": """Event Stream max_memory_allocated max_memory_reserved memory_allocated memory_reserved
        memory_total memory_used reset_max_memory_allocated reset_max_memory_reserved set_debug_level
        synchronize""",
    "distributed": """ShardedStateDict ShardedWeight build_sharded_state_dict shard_weight""",
    "incubate": """cc graph_khop_sampler""",
    "incubate.autograd": """disable_prim enable_prim forward_grad grad""",
    "incubate.nn.functional": """expand_modality_expert_id fp8_gemm_blockwise fp8_quant_blockwise
        fused_act_dequant fused_stack_transpose_quant fused_transpose_split_quant
        fused_transpose_wlch_split_quant fused_weighted_swiglu_act_quant moe_gate_dispatch
        moe_gate_dispatch_and_quant moe_gate_dispatch_partial_nosoftmaxtopk moe_gate_dispatch_permute""",
    "inference": """XpuConfig convert_to_mixed_precision""",
    "nn.functional": """moe_permute moe_unpermute""",
    "nn.quant.quant_layers": """QuantizedColumnParallelLinear QuantizedRowParallelLinear""",
    "reader": """multiprocess_reader""",
    "static": """WeightNormParamAttr""",
    "static.nn": """nce sequence_conv sequence_expand sequence_first_step sequence_last_step sequence_pool
        sequence_softmax static_pylayer""",
    "text": """Conll05st Movielens WMT14 WMT16""",
    "utils": """OpLastCheckpointChecker capture_backward_subgraph_guard capture_forward_subgraph_guard
        check_shape get_inputs_outputs_in_block get_int_tensor_list get_shape_tensor_inputs is_same_shape
        padding_to_same_structure try_get_constant_shape_from_tensor""",
}

MODULES = {
    "": """api_tracer batch check_import_scipy cinn_config cost_model cuda_env decomposition library
        pir_utils""",
    "amp": """accuracy_compare amp_lists""",
    "audio.backends": """backend init_backend""",
    "autograd": """autograd backward_mode backward_utils ir_backward saved_tensors_hooks""",
    "base": """backward compiler data_feed_desc dataset default_scope_funcs device_worker dygraph_utils
        executor incubate initializer io layer_helper_base layers lod_tensor log_helper multiprocess_utils
        proto reader trainer_desc trainer_factory unique_name variable_index wrapped_decorator""",
    "base.dygraph": """base generated_tensor_methods_patch math_op_patch tensor_patch_methods tracer""",
    "compat": """utils""",
    "compat.nn": """transformer""",
    "compat.nn.functional": """sdpa""",
    "dataset": """conll05 flowers image imdb imikolov movielens voc2012 wmt14 wmt16""",
    "device": """cpu custom_device custom_streams default_backend gpgpu_backend""",
    "device.cuda": """cuda_graphed_layer graphs memory_analyzer streams""",
    "device.xpu": """streams""",
    "distributed": """auto_tuner backup_env cloud_utils communicator distribute_lookup_table elastic
        entry_attr flex_checkpoint fsdp metric models parallel_with_gloo passes ps rpc spawn transpiler utils
        value_patch""",
    "distributed.auto_parallel": """auto_dp_utils constants dygraph fully_shard fully_shard_fusion
        high_level_api local_map pipelining process_mesh random ring_attention ring_conv sharding static
        strategy""",
    "distributed.auto_parallel.intermediate": """context_parallel parallel_base pipeline_parallel
        sharded_data_parallel tensor_parallel""",
    "distributed.communication": """all_gather all_reduce all_to_all batch_isend_irecv broadcast gather recv
        reduce_scatter scatter send serialization_utils""",
    "distributed.communication.stream": """all_gather all_reduce all_to_all broadcast gather recv reduce
        reduce_scatter scatter send""",
    "distributed.fleet": """cloud_utils data_generator dataset elastic launch launch_utils metrics optimizer
        proto runtime""",
    "distributed.fleet.base": """graphviz meta_optimizer_factory orthogonal_strategy private_helper_function
        runtime_factory strategy_compiler strategy_group""",
    "distributed.fleet.meta_optimizers": """amp_optimizer asp_optimizer common dgc_optimizer
        fp16_allreduce_optimizer gradient_merge_optimizer lamb_optimizer lars_optimizer localsgd_optimizer
        meta_optimizer_base parameter_server_optimizer pipeline_optimizer ps_optimizer qat_optimizer
        raw_program_optimizer recompute_optimizer sharding sharding_optimizer tensor_parallel_optimizer""",
    "distributed.fleet.meta_optimizers.dygraph_optimizer": """heter_parallel_optimizer
        hybrid_parallel_gradscaler""",
    "distributed.fleet.meta_parallel": """dualpipev meta_parallel_base pipeline_hooks pp_utils
        segment_parallel sharding_parallel zero_bubble_utils""",
    "distributed.fleet.meta_parallel.parallel_layers": """mp_layers spec_utils""",
    "distributed.fleet.meta_parallel.sharding": """group_sharded_fully_shard group_sharded_storage""",
    "distributed.fleet.recompute": """recompute_hybrid""",
    "distributed.fleet.utils": """http_server hybrid_parallel_inference pp_parallel_adaptor ps_util
        tensor_fusion_helper tensor_parallel_utils""",
    "distributed.launch": """context controllers job main plugins utils""",
    "distributed.sharding": """group_sharded""",
    "framework": """dtype framework io_utils ir""",
    "geometric.message_passing": """utils""",
    "hapi": """hub logger progressbar static_flops""",
    "incubate": """asp cc checkpoint distributed framework layers passes xpu""",
    "incubate.autograd": """composite_rules functional generate_op_map phi_ops_map primapi primitives primreg
        primrules primx utils""",
    "incubate.jit": """inference_decorator""",
    "incubate.multiprocessing": """reductions""",
    "incubate.nn.functional": """batched_gemm blha_get_max_len block_multihead_attention
        build_src_rank_and_local_expert_id cal_aux_loss cross_entropy_with_softmax_bwd_w_downcast
        embedding_grad_add_to expand_modality_expert_id fast_ln fast_rms_norm fp8 fused_bias_act
        fused_dot_product_attention fused_dropout_add fused_gate_attention fused_layer_norm fused_matmul_bias
        fused_partial_rope fused_rms_norm fused_rms_norm_ext fused_rotary_position_embedding int_bincount
        masked_multihead_attention moe_combine moe_combine_no_weight moe_gate_dispatch
        moe_gate_dispatch_and_quant moe_gate_dispatch_partial_nosoftmaxtopk moe_gate_dispatch_permute swiglu
        variable_length_memory_efficient_attention""",
    "incubate.operators": """graph_khop_sampler graph_reindex graph_sample_neighbors graph_send_recv
        resnet_unit softmax_mask_fuse softmax_mask_fuse_upper_triangle""",
    "incubate.optimizer": """distributed_fused_lamb functional gradient_merge lars_momentum lbfgs
        line_search_dygraph lookahead modelaverage pipeline recompute""",
    "inference": """contrib wrapper""",
    "io": """multiprocess_utils""",
    "io.dataloader": """fetcher flat""",
    "jit": """layer marker pir_translated_layer profiler sot utils""",
    "jit.dy2static": """ast_utils convert_call_func convert_operators error function_spec logging_utils
        origin_info parameter_recorder partial_program pir_partial_program py_layer transformers utils""",
    "nn.attention": """sdpa""",
    "nn.functional": """moe_permute moe_unpermute sparse_attention transformer""",
    "nn.quant": """lsq""",
    "nn.utils": """clip_grad_norm_ clip_grad_value_ dygraph_utils""",
    "onnx": """export""",
    "optimizer": """fusion_utils""",
    "pir": """core dtype_patch generated_methods_patch math_op_patch program_patch""",
    "profiler": """profiler_statistic statistic_helper timer""",
    "quantization.imperative": """fuse_utils ptq ptq_config ptq_hooks ptq_quantizer ptq_registry utils""",
    "reader": """decorator""",
    "static": """io_utils log_helper pir_io python_op quantization""",
    "static.amp": """amp_nn bf16 debugging decorator fp16_lists fp16_utils function_overload""",
    "static.nn": """loss metric sequence_lod static_pylayer""",
    "tensor": """attribute compat_softmax layer_function_generator ops tensor to_string""",
    "text.datasets": """conll05 imdb imikolov movielens uci_housing wmt14 wmt16""",
    "utils": """bwd_graph_utils decorator_utils deprecated environments flops fwd_graph_utils gast image_util
        inplace_utils install_check lazy_import op_version""",
    "utils.cpp_extension": """cpp_extension""",
    "vision.transforms": """functional_cv2 functional_pil functional_tensor""",
}
