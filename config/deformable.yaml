# One row for each set of deformable shapes. Paths lie under the `data` setting.
# `shows` names the results that a set appears in; `up` and `front` are used only for drawing.
creatures:
  title: Generated creatures
  credit: synthetic, made by shapecode
  synthetic: true
  layout: princeton
  folder: .
  pairs_file: pairs.query
  mesh_name: "{group}_{number}"
  shows: [labels, whole, distortion]
  trains: true
  up: "y"
  front: z

scape:
  title: SCAPE
  credit: Anguelov et al. 2005; pairs and landmarks by Kim et al. 2011
  layout: princeton
  folder: CorrsBenchmark/Data/SCAPE
  pairs_file: CorrsBenchmark/Results/Corr_Scape.query
  published_maps: Reference/BIM/SCAPE/MapsFinal
  published_errors: Reference/bim_errors_SCAPE.csv
  mesh_name: "mesh{number:03}"
  official: 71 meshes, 71 pairs
  group: scape
  shows: [labels, whole, dissected]
  trains: true
  up: x
  front: z

tosca:
  title: TOSCA
  credit: Bronstein et al. 2008; pairs and landmarks by Kim et al. 2011
  layout: princeton
  folder: CorrsBenchmark/Data/TOSCA
  pairs_file: CorrsBenchmark/Results/Corr_NRW.query
  published_maps: Reference/BIM/NRW/MapsFinal
  published_errors: Reference/bim_errors_TOSCA.csv
  mesh_name: "{group}{number}"
  official: 80 meshes, 80 pairs
  shows: [labels, whole, dissected]
  trains: true
  up: z
  front: "-y"

faust:
  title: Remeshed FAUST
  credit: Bogo et al. 2014; remeshed by Ren et al. 2018
  layout: remeshed
  official: 20 test meshes, 190 pairs
  folder: Dataset/FAUST/vtx_5k
  mesh_name: "tr_reg_{number:03}"
  numbers: [80, 99]
  shows: [whole]
  up: "y"
  front: z

smal:
  title: SMAL
  credit: Zuffi et al. 2017; remeshed by Donati et al. 2022
  layout: remeshed
  official: 17 test animals, 136 pairs
  folder: SMAL_r
  meshes_in: shapes_test
  held_out: true # Drape was developed on the training animals alone
  shows: [whole]
  up: z
  front: x

shrec07_humans: &shrec07
  title: SHREC'07 humans
  credit: Giorgi et al. 2007; landmarks by Kim et al. 2011
  layout: shrec07
  official: 20 meshes, of which 40 pairs are used
  folder: CorrsBenchmark/Data/watertight_shrec07
  first: 1
  shows: [whole]
  up: "y"
  front: z

shrec07_fourleg:
  <<: *shrec07
  title: SHREC'07 four-legged
  first: 381

samba:
  title: Samba
  credit: Vlasic et al. 2008; stands in for the paper's Dancing Woman; parts model-labelled
  layout: sequence
  folder: T_samba/meshes
  official: 175 frames, of which every tenth is used
  frame_step: 10
  # Model-labelled vertices at the tips of the first frame.
  tips: { head: [9362], hand: [4864, 5139], foot: [22, 75] }
  shows: [labels, distortion]
  up: "y"
  front: x

topkids:
  title: TOPKIDS
  credit: Lähner et al. 2016; stands in for the paper's Kicker; parts model-labelled
  layout: topkids
  folder: TOPKIDS/low resolution
  # Model-labelled vertices at the tips of kid00.
  tips: { head: [9683], hand: [10716, 10762], foot: [11680, 11195] }
  shows: [labels, distortion, dissected]
  up: z
  front: "-y"

pfarm:
  title: PFARM
  credit: Attaiki et al. 2021
  layout: pfarm
  official: 25 parts in the archive
  folder: PFARM/pfarm.zip
  shows: [partial]
  up: "y"
  front: z

psb_human:
  title: Labeled PSB Human
  credit: &psb_credit Kalogerakis et al. 2010
  layout: labeled_psb
  folder: LabeledDB_new/Human
  parts: { head: head, hand: hand, foot: foot }
  official: 20 meshes
  shows: [labels]

psb_fourleg:
  title: Labeled PSB FourLeg
  credit: *psb_credit
  layout: labeled_psb
  folder: LabeledDB_new/FourLeg
  official: 20 meshes
  parts: { head: head, earhorn: head, leg: foot, tail: tail }
  shows: [labels]

# These three alter the set that matching.altered.base names.
cuts:
  title: "{base}, cut"
  layout: cuts
  shows: [partial]

noise:
  title: "{base} with noise"
  layout: noise
  shows: [noise, dissected]

clouds:
  title: "{base}, from a cloud"
  layout: clouds
  shows: [whole]
