# PaddleDetection's wheel has no config files. Each entry here is one, cut down to the model.
# `size` (of the image) and `batch` are ours, and names that start with a dot are only parts of others.

.nms: &nms {name: MultiClassNMS, nms_top_k: 200, keep_top_k: 20, score_threshold: 0.001, nms_threshold: 0.6}
.matrix_nms: &matrix_nms
  {name: MatrixNMS, nms_top_k: 100, keep_top_k: 20, score_threshold: 0.01, post_threshold: 0.01, background_label: -1}
.resnet: &resnet {depth: 18, variant: d, return_idx: [1, 2, 3], freeze_at: -1, freeze_norm: false}
.five_levels: &five_levels
  ResNet: *resnet
  FPN: {out_channel: 64, extra_stage: 2, has_extra_convs: true, use_c5: false}
.four_levels: &four_levels
  ResNet: {<<: *resnet, return_idx: [0, 1, 2, 3]}
  FPN: {out_channel: 64}
.tower: &tower {name: FCOSFeat, feat_in: 64, feat_out: 64, num_convs: 2, norm_type: gn}
.roi: &roi {resolution: 7, sampling_ratio: 0, aligned: true}
.proposals: &proposals {min_size: 0.0, nms_thresh: 0.7, pre_nms_top_n: 100, post_nms_top_n: 30}
.two_stages: &two_stages
  <<: *four_levels
  RPNHead:
    anchor_generator: {anchor_sizes: [[16], [32], [64], [128], [256]], strides: [4, 8, 16, 32, 64]}
    rpn_target_assign: {use_random: false}
    train_proposal: {<<: *proposals, topk_after_collect: true}
    test_proposal: *proposals
  BBoxHead: {head: TwoFCHead, roi_extractor: *roi, bbox_assigner: BBoxAssigner}
  BBoxAssigner: {batch_size_per_im: 32, use_random: false}
  TwoFCHead: {out_channel: 256}
  BBoxPostProcess: {decode: RCNNBox, nms: *nms}
  MaskHead: {head: MaskFeat, roi_extractor: {<<: *roi, resolution: 14}, mask_assigner: MaskAssigner}
  MaskFeat: {num_convs: 2, out_channel: 64}
  MaskAssigner: {mask_resolution: 28}
.rcnn: &rcnn {backbone: ResNet, neck: FPN, rpn_head: RPNHead, bbox_head: BBoxHead, bbox_post_process: BBoxPostProcess}
.masks: &masks {mask_head: MaskHead, mask_post_process: MaskPostProcess}

# Two stages

FasterRCNN: &faster
  <<: *two_stages
  architecture: FasterRCNN
  FasterRCNN: *rcnn
FasterRCNN-C4:
  <<: *faster
  FasterRCNN: {<<: *rcnn, neck: null}
  ResNet: {depth: 50, return_idx: [2], num_stages: 3}
  RPNHead: {anchor_generator: {anchor_sizes: [32, 64], strides: [16]}, test_proposal: {<<: *proposals, post_nms_top_n: 8}}
  BBoxHead: {head: Res5Head, roi_extractor: *roi, bbox_assigner: BBoxAssigner, with_pool: true}
FasterRCNN-HRFPN-XConvNormHead:
  <<: *faster
  FasterRCNN: {<<: *rcnn, backbone: HRNet, neck: HRFPN}
  HRFPN: {out_channel: 64}
  BBoxHead: {head: XConvNormHead, roi_extractor: *roi, bbox_assigner: BBoxAssigner}
  XConvNormHead: {num_convs: 2, conv_dim: 64, out_channel: 128}
MaskRCNN:
  <<: *two_stages
  architecture: MaskRCNN
  MaskRCNN: {<<: [*rcnn, *masks]}
CascadeRCNN: &cascade
  <<: *two_stages
  architecture: CascadeRCNN
  CascadeRCNN: {<<: *rcnn, bbox_head: CascadeHead}
  CascadeHead: {head: CascadeTwoFCHead, roi_extractor: *roi, bbox_assigner: BBoxAssigner}
  CascadeTwoFCHead: {out_channel: 128}
CascadeMaskRCNN-XConvNormHead:
  <<: *cascade
  CascadeRCNN: {<<: [*rcnn, *masks], bbox_head: CascadeHead}
  CascadeHead: {head: CascadeXConvNormHead, roi_extractor: *roi, bbox_assigner: BBoxAssigner}
  CascadeXConvNormHead: {in_channel: 64, num_convs: 1, conv_dim: 64, out_channel: 128}
SparseRCNN:
  <<: *four_levels
  architecture: SparseRCNN
  SparseRCNN: {backbone: ResNet, neck: FPN, head: SparseRCNNHead}
  SparseRCNNHead:
    {head_hidden_dim: 64, head_dim_feedforward: 128, nhead: 4, head_dropout: 0.0, head_cls: 1, head_reg: 2,
     head_dim_dynamic: 16, head_num_dynamic: 2, head_num_heads: 2, deep_supervision: true, num_proposals: 20}
  SparseRCNNLoss: {losses: [labels, boxes], focal_loss_alpha: 0.25, focal_loss_gamma: 2.0}
  SparsePostProcess: {num_proposals: 20}
QueryInst:
  <<: *four_levels
  architecture: QueryInst
  num_proposals: 20
  proposal_embedding_dim: 64
  QueryInst: {backbone: ResNet, neck: FPN, rpn_head: EmbeddingRPNHead, roi_head: SparseRoIHead}
  EmbeddingRPNHead: {num_proposals: 20}
  SparseRoIHead: {num_stages: 2, bbox_roi_extractor: *roi, mask_roi_extractor: {<<: *roi, resolution: 14}}
  DIIHead: {feedforward_channels: 128, dynamic_feature_channels: 16}
  DynamicMaskHead: {dynamic_feature_channels: 16, num_convs: 1, conv_channels: 64}
  SparsePostProcess: {num_proposals: 20}

# The YOLO family

YOLOv3: &yolo
  architecture: YOLOv3
  YOLOv3: {backbone: MobileNet}
  MobileNet: {scale: 0.5}
  BBoxPostProcess: {decode: YOLOBox, nms: *nms}
PP-YOLO: &ppyolo
  architecture: YOLOv3
  YOLOv3: {backbone: ResNet, neck: PPYOLOFPN}
  ResNet: {<<: *resnet, dcn_v2_stages: [3]}
  PPYOLOFPN: {coord_conv: true, drop_block: true, spp: true}
  YOLOv3Head: {iou_aware: true}
  BBoxPostProcess: {decode: {name: YOLOBox, scale_x_y: 1.05}, nms: *matrix_nms}
PP-YOLOv2:
  <<: *ppyolo
  YOLOv3: {backbone: ResNet, neck: PPYOLOPAN}
  PPYOLOPAN: {drop_block: true, spp: true, conv_block_num: 2}
PP-YOLO-tiny:
  <<: *yolo
  YOLOv3: {backbone: MobileNetV3, neck: PPYOLOTinyFPN}
  MobileNetV3: {scale: 0.5, feature_maps: [7, 13, 16]}
  PPYOLOTinyFPN: {spp: true, drop_block: true}
PP-YOLOE: &ppyoloe
  architecture: PPYOLOE
  depth_mult: 0.33
  width_mult: 0.5
  PPYOLOE: {post_process: null}
  CSPResNet: {use_large_stem: true, use_alpha: true}
  CustomCSPPAN: &csppan {out_channels: [768, 384, 192], act: swish, spp: true}
  PPYOLOEHead: {static_assigner_epoch: 1, nms: *nms}
PP-YOLOE-transformer-auxiliary:
  <<: *ppyoloe
  architecture: PPYOLOEWithAuxHead
  PPYOLOEWithAuxHead: {post_process: null}
  CustomCSPPAN: {<<: *csppan, use_trans: true, num_layers: 1, dim_feedforward: 256, eval_size: [128, 128]}
PP-YOLOE-contrast:
  <<: *ppyoloe
  PPYOLOE: {yolo_head: PPYOLOEContrastHead, post_process: null}
  PPYOLOEContrastHead: {nms: *nms}
PP-YOLOE-R:
  <<: *ppyoloe
  PPYOLOE: {yolo_head: PPYOLOERHead, post_process: null}
  PPYOLOERHead: {assigner: RotatedTaskAlignedAssigner, static_assigner: FCOSRAssigner, nms: {<<: *nms, normalized: false}}
YOLOX: &yolox
  architecture: YOLOX
  depth_mult: 0.33
  width_mult: 0.25
  YOLOXHead: {assigner: SimOTAAssigner, nms: {<<: *nms, score_threshold: 0.00001}}
YOLOF:
  architecture: YOLOF
  ResNet: {<<: *resnet, return_idx: [3]}
  DilatedEncoder: {out_channels: [64], block_mid_channels: 32}
  YOLOFHead:
    conv_feat: {name: YOLOFFeat, feat_in: 64, feat_out: 64}
    anchor_generator: {name: AnchorGenerator, anchor_sizes: [[32, 64, 128]], aspect_ratios: [1.0], strides: [32]}
    bbox_assigner: {name: UniformAssigner, pos_ignore_thr: 0.15, neg_ignore_thr: 0.7}
    nms: *nms

# Other single stages

PicoDet: &picodet
  architecture: PicoDet
  PicoDet: {backbone: LCNet, neck: LCPAN, head: PicoHeadV2}
  LCNet: {scale: 0.75}
  LCPAN: &pan {out_channels: 96, num_features: 4}
  PicoHeadV2:
    conv_feat: {name: PicoFeat, feat_in: 96, feat_out: 96, num_fpn_stride: 4, share_cls_reg: true, use_se: true}
    <<: &pico_head
      fpn_stride: [8, 16, 32, 64]
      reg_max: 7
      cell_offset: 0.5
      loss_class: {name: VarifocalLoss, use_sigmoid: false}
      nms: *nms
    static_assigner_epoch: 1
PicoDet-CSPPAN: &picodet_v1
  architecture: PicoDet
  PicoDet: {backbone: ESNet, neck: CSPPAN}
  ESNet: {scale: 0.75}
  CSPPAN: *pan
  PicoHead: {<<: *pico_head, conv_feat: {name: PicoFeat, feat_in: 96, feat_out: 96, num_fpn_stride: 4}}
PicoDet-ESPAN:
  <<: *picodet_v1
  PicoDet: {backbone: ShuffleNetV2, neck: ESPAN}
  ESPAN: *pan
SSD:
  architecture: SSD
  size: [300, 300]
  batch: 1
  SSD: {backbone: MobileNet, ssd_head: SSDHead, post_process: BBoxPostProcess}
  MobileNet: {with_extra_blocks: true, feature_maps: [11, 13, 14, 15, 16, 17]}
  SSDHead: {use_sepconv: true, anchor_generator: AnchorGeneratorSSD}
  BBoxPostProcess: {decode: SSDBox, nms: *nms}
BlazeFace:
  architecture: BlazeFace
  num_classes: 1
  BlazeFace: {backbone: BlazeNet, neck: BlazeNeck, blaze_head: FaceHead, post_process: BBoxPostProcess}
  BlazeNet: {act: hard_swish}
  BlazeNeck: {neck_type: fpn_ssh, in_channel: [96, 96]}
  FaceHead:
    anchor_generator:
      {name: AnchorGeneratorSSD, steps: [8., 16.], aspect_ratios: [[1.], [1.]], min_sizes: [[16., 24.], [32., 48.]],
       max_sizes: [[], []], flip: false}
  BBoxPostProcess: {decode: SSDBox, nms: *nms}
RetinaNet: &retina
  <<: *five_levels
  architecture: RetinaNet
  RetinaNet: {backbone: ResNet, neck: FPN, head: RetinaHead}
  RetinaHead:
    conv_feat: {<<: *tower, name: RetinaFeat}
    bbox_assigner: {name: MaxIoUAssigner, positive_overlap: 0.5, negative_overlap: 0.4}
    nms: *nms
RetinaNet-BiFPN:
  <<: *retina
  RetinaNet: {backbone: ResNet, neck: BiFPN, head: RetinaHead}
  BiFPN: {out_channel: 64}
FCOS:
  <<: *five_levels
  architecture: FCOS
  FCOSHead: {fcos_feat: {<<: *tower, feat_out: 256, num_convs: 1, use_dcn: true}, nms: *nms}
FCOSR:
  <<: *five_levels
  architecture: YOLOv3
  YOLOv3: {backbone: ResNet, neck: FPN, yolo_head: FCOSRHead, post_process: null}
  FCOSRHead: {feat_channels: 64, stacked_convs: 2, fpn_strides: [8, 16, 32, 64, 128], nms: {<<: *nms, normalized: false}}
GFL: &gfl
  <<: *five_levels
  architecture: GFL
  GFL: {backbone: ResNet, neck: FPN}
  GFLHead: &gfl_head {conv_feat: *tower, feat_in_chan: 64, nms: *nms}
GFLv2:
  <<: *gfl
  GFLHead: {<<: *gfl_head, dgqp_module: DGQP}
GFL-LD:
  <<: *gfl
  GFL: {backbone: ResNet, neck: FPN, head: LDGFLHead}
  LDGFLHead: *gfl_head
GFL-OTA:
  <<: *gfl
  GFL: {backbone: ResNet, neck: FPN, head: OTAHead}
  OTAHead: *gfl_head
GFL-OTAVFL:
  <<: *gfl
  GFL: {backbone: ResNet, neck: FPN, head: OTAVFLHead}
  OTAVFLHead: *gfl_head
TOOD:
  <<: *five_levels
  architecture: TOOD
  TOOD: {backbone: ResNet, neck: FPN, head: TOODHead}
  TOODHead: {stacked_convs: 2, nms: *nms}
S2ANet:
  <<: *five_levels
  architecture: S2ANet
  batch: 1
  S2ANet: {backbone: ResNet, neck: FPN, head: S2ANetHead}
  S2ANetHead: {feat_in: 64, feat_out: 64, anchor_assign: RBoxAssigner, nms: {<<: *nms, normalized: false}}
SOLOv2:
  <<: *four_levels
  architecture: SOLOv2
  batch: 1
  SOLOv2: {backbone: ResNet, neck: FPN, solov2_head: SOLOv2Head, mask_head: SOLOv2MaskHead}
  SOLOv2Head:
    {in_channels: 64, seg_feat_channels: 64, stacked_convs: 2, kernel_out_channels: 64, num_grids: [16, 12, 8, 6, 4],
     score_threshold: 0.01, solov2_loss: SOLOv2Loss, mask_nms: MaskMatrixNMS}
  SOLOv2MaskHead: {in_channels: 64, mid_channels: 32, out_channels: 64}
  MaskMatrixNMS: {update_threshold: 0.001, pre_nms_top_n: 30, post_nms_top_n: 10}
TTFNet:
  architecture: TTFNet
  batch: 1
  TTFNet: {backbone: ResNet}
  ResNet: {<<: *resnet, return_idx: [0, 1, 2, 3]}
  BBoxPostProcess: {decode: {name: TTFBox, max_per_img: 20, score_thresh: 0.001}}
CenterNet: &centernet
  architecture: CenterNet
  batch: 1
  CenterNet: {backbone: DLA}
  CenterNetHead: {head_planes: 64}
  CenterNetPostProcess: {max_per_img: 20}
CenterNet-HarDNet:
  <<: *centernet
  CenterNet: {backbone: HarDNet, neck: CenterNetHarDNetFPN}

# Transformers

DETR: &detr
  architecture: DETR
  hidden_dim: 128
  DETR: {backbone: ResNet, transformer: DETRTransformer, detr_head: DETRHead}
  ResNet: {<<: *resnet, return_idx: [3]}
  DETRTransformer: &layers {num_queries: 30, num_encoder_layers: 2, num_decoder_layers: 2, dim_feedforward: 256, dropout: 0.0}
  DETRBBoxPostProcess: {num_top_queries: 20}
DeformableDETR: &deformable
  <<: *detr
  use_focal_loss: true
  DETR: {backbone: ResNet, transformer: DeformableTransformer, detr_head: DeformableDETRHead}
  ResNet: *resnet
  DeformableTransformer: *layers
DINO:
  <<: *deformable
  DETR: {backbone: ResNet, transformer: DINOTransformer, detr_head: DINOHead}
  DINOTransformer: *layers

# Key points

TopDownHRNet:
  architecture: TopDownHRNet
  TopDownHRNet: {backbone: LiteHRNet, width: 40, num_joints: 4, flip_perm: [[0, 1], [2, 3]], use_dark: false}
  LiteHRNet: &lite {network_type: wider_naive, return_idx: [0]}
HigherHRNet:
  architecture: HigherHRNet
  batch: 1
  HigherHRNet: {flip_perm: [1, 0, 3, 2]}
  HRNet: {return_idx: [0]}
  HrHRNetHead: {num_joints: 4, width: 18}
  HrHRNetLoss: {num_joints: 4, swahr: false}
TinyPose3DHRNet:
  architecture: TinyPose3DHRNet
  size: [128, 96]
  TinyPose3DHRNet: &pose {backbone: LiteHRNet, width: 40, num_joints: 24, loss: Pose3DLoss}
  LiteHRNet: *lite
TinyPose3DHRHeatmapNet:
  architecture: TinyPose3DHRHeatmapNet
  TinyPose3DHRHeatmapNet: *pose
  LiteHRNet: *lite
METRO_Body:
  architecture: METRO_Body
  size: [224, 224]
  batch: 1
  METRO_Body: {num_joints: 24, trans_encoder: TransEncoder}
  HRNet: {width: 32, downsample: true}
  TransEncoder: {vocab_size: 100, num_hidden_layers: 1, intermediate_size: 256}

# Tracking

JDE:
  <<: *yolo
  architecture: JDE
  batch: 1
  num_classes: 1
  YOLOv3: {backbone: MobileNet, post_process: JDEBBoxPostProcess, for_mot: true}
  YOLOv3Head:
    anchors: [[64, 96], [48, 72], [40, 60], [32, 48], [24, 36], [20, 30], [16, 24], [12, 18], [10, 15], [8, 12], [6, 9], [4, 6]]
    anchor_masks: [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]
    loss: JDEDetectionLoss
  JDEBBoxPostProcess: {decode: JDEBox, nms: {<<: *nms, return_index: true}}
  JDEEmbeddingHead: {num_identities: 10, embedding_dim: 64}
FairMOT:
  <<: *centernet
  architecture: FairMOT
  num_classes: 1
  CenterNet: {backbone: DLA, for_mot: true}
  FairMOTEmbeddingHead: {ch_head: 64, num_identities_dict: {0: 10}}
CenterTrack:
  <<: *centernet
  architecture: CenterTrack
  num_classes: 1
  CenterNet: {backbone: DLA, for_mot: true}
  DLA: {pre_img: true, pre_hm: true}
ByteTrack-PPLCNetEmbedding:
  <<: *yolox
  architecture: ByteTrack
  ByteTrack: {reid: PPLCNetEmbedding}
DeepSORT-PCBPyramid:
  architecture: DeepSORT
  DeepSORT: {detector: None}
  PCBPyramid: {model_name: ResNet50, num_classes: 10}
DeepSORT-ResNetEmbedding:
  architecture: DeepSORT
  DeepSORT: {detector: None, reid: ResNetEmbedding}
