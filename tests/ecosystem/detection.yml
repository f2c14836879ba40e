# A small PicoDet, for PaddleDetection's Trainer.
metric: COCO
num_classes: 2
use_gpu: false
use_ema: true
epoch: 1
snapshot_epoch: 1
log_iter: 1
worker_num: 0
save_dir: output
export: {post_process: true, nms: true}

TrainDataset: &dataset
  {name: COCODataSet, dataset_dir: shapes, image_dir: ., anno_path: shapes.json, data_fields: [image, gt_bbox, gt_class]}
EvalDataset: *dataset
TestDataset: {name: ImageFolder, dataset_dir: shapes, anno_path: shapes.json}
TrainReader:
  sample_transforms:
    - Decode: {}
    - RandomFlip: {}
    - Resize: &resize {target_size: [64, 64], keep_ratio: false}
    - NormalizeImage: &normalize {mean: [0.5, 0.5, 0.5], std: [0.25, 0.25, 0.25]}
    - Permute: {}
  batch_transforms: [PadGT: {}]
  batch_size: 4
  shuffle: true
EvalReader:
  sample_transforms: &transforms [Decode: {}, Resize: *resize, NormalizeImage: *normalize, Permute: {}]
  batch_size: 4
TestReader:
  inputs_def: {image_shape: [3, 64, 64]}
  sample_transforms: *transforms
  batch_size: 1

LearningRate:
  base_lr: 0.02
  schedulers: [{name: CosineDecay, max_epochs: 6}, {name: LinearWarmup, start_factor: 0.1, steps: 4}]
OptimizerBuilder:
  clip_grad_by_norm: 10.0
  optimizer: {type: Momentum, momentum: 0.9}
  regularizer: {type: L2, factor: 0.00004}

architecture: PicoDet
PicoDet: {backbone: LCNet, neck: LCPAN, head: PicoHeadV2}
LCNet: {scale: 0.25}
LCPAN: {out_channels: 16, num_features: 3}
PicoHeadV2:
  conv_feat: {name: PicoFeat, feat_in: 16, feat_out: 16, num_convs: 1, share_cls_reg: true, use_se: true}
  feat_in_chan: 16
  reg_max: 7
  cell_offset: 0.5
  static_assigner_epoch: 5
  static_assigner: {name: ATSSAssigner, topk: 4}
  loss_class: {name: VarifocalLoss, use_sigmoid: false}
  nms: {name: MultiClassNMS, keep_top_k: 5, score_threshold: 0.001}
