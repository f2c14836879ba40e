"""The one list of what has no GPU kernel, and so runs on the host with a warning."""

from __future__ import annotations

# Primitive ops, by what they are for. Any op that computes with complex numbers joins them.
_FAMILIES = {
    "LAPACK": """
        cholesky det eig eigh eigvals eigvalsh inverse lstsq lu lu_unpack matrix_power qr slogdet solve svd
        svdvals""",
    "Fourier transforms": "fft_c2c fft_c2r fft_r2c",
    "Complex numbers": "as_complex as_real complex imag real",
    "Suppression and proposals": """
        collect_fpn_proposals distribute_fpn_proposals generate_proposals legacy_generate_proposals
        locality_aware_nms mark_no_detections matrix_nms multiclass_nms3 nms""",
    "Other detection layers": """
        box_clip deformable_taps deformable_taps_grad psroi_pool psroi_pool_grad roi_align_grad roi_pool
        roi_pool_grad yolo_loss yolo_loss_slope""",
    "Decoding": """
        beam_search beam_search_decode crf_decoding ctc_align gather_tree top_p_sampling viterbi_decode""",
    "Sequences with a LoD": """
        count_sequences counts_to_lod gru gru_unit im2sequence join_lods lod_at lod_if_it_fits lod_reset
        lod_to_counts lstm row_conv sequence_concat sequence_conv sequence_enumerate sequence_erase
        sequence_expand sequence_expand_as sequence_pad sequence_pool sequence_reshape sequence_reverse
        sequence_slice sequence_softmax sequence_unpad with_lod_at""",
    "Tensor arrays": """
        array_length array_pop array_read array_to_tensor array_write assign_array create_array
        create_array_like slice_array slice_array_dense""",
    "Draws by NumPy's samplers": "binomial poisson standard_gamma",
    "Graph learning": "segment_pool send_u_recv",
    "Others": "gammaincc warprnnt",
}

HOST_OPS = {family: tuple(names.split()) for family, names in _FAMILIES.items()}
