# Where each data set comes from. `into` is its place under the `data` or `downloads.folder` setting.
# `address` is a file, or hf://REPOSITORY for a data set on Hugging Face. Of an archive, the folder
# named `find` is kept, wherever it lies; `keep` narrows that to matching files. Sizes are rough.
modelnet10:
  title: ModelNet10
  terms: Academic research only.
  address: http://3dvision.princeton.edu/projects/2014/3DShapeNets/ModelNet10.zip
  file: ModelNet10.zip
  bytes: 473402300
  size: 470 MB, 2.3 GB unpacked
  find: ModelNet10
  into: ModelNet10

modelnet40:
  title: ModelNet40
  terms: Academic research only.
  address: http://modelnet.cs.princeton.edu/ModelNet40.zip
  file: ModelNet40.zip
  checksum: md5:79bcee68fdf02f581938ba15f4cdca51
  size: 2 GB, 10 GB unpacked
  find: ModelNet40
  into: ModelNet40

shapenet:
  title: ShapeNetCore v2
  terms: Research only, after approval by its makers.
  address: hf://ShapeNet/ShapeNetCore
  gated: true
  file: "{synset}.zip"
  size: 25 GB, up to 100 GB unpacked
  keep: ["*/models/model_normalized.obj"]
  into: ShapeNetCore.v2

shrec17:
  title: SHREC'17's split
  terms: ShapeNet's terms apply.
  address: http://shapenet.cs.stanford.edu/shapenet/obj-zip/SHREC16/all.csv
  file: all.csv
  size: 3 MB
  into: shrec17/all.csv

shapenetpart:
  title: ShapeNetPart
  terms: ShapeNet's terms apply.
  address: https://shapenet.cs.stanford.edu/media/shapenetcore_partanno_segmentation_benchmark_v0_normal.zip
  file: shapenetcore_partanno_segmentation_benchmark_v0_normal.zip
  checksum: sha256:0e26411700bae2da38ee8ecc719ba4db2e6e0133486e258665952ad5dfced0fe
  size: 700 MB, 3 GB unpacked
  find: shapenetcore_partanno_segmentation_benchmark_v0_normal
  into: shapenetcore_partanno_segmentation_benchmark_v0_normal

psb:
  title: Labeled PSB
  terms: Research only.
  address: https://people.cs.umass.edu/~kalo/papers/LabelMeshes/labeledDb.7z
  file: labeledDb.7z
  size: under 500 MB unpacked
  find: LabeledDB_new
  into: LabeledDB_new

keypointnet:
  title: KeypointNet
  terms: Research only.
  address: hf://qq456cvb/KeypointNet
  snapshot: true
  file: KeypointNet.zip # its name on a mirror
  size: 170 MB
  find: KeypointNet
  keep: [annotations/airplane.json, annotations/chair.json, pcds/02691156/*, pcds/03001627/*]
  into: KeypointNet

bhcp:
  title: BHCP
  terms: Research only.
  page: http://www.vovakim.com/projects/CorrsTmplt/doc_data.html
  file: BHCP.zip
  size: about 400 meshes
  find: BHCP
  into: BHCP
  layout: <Category>/<id>.off and gt/<category>_gt/<id>.txt

princeton:
  title: SCAPE and TOSCA
  terms: Academic use only; no commercial use or redistribution.
  address: https://vovakim.com/projects/CorrsBlended/SurfCorr2.0.benchmarks.bins.zip
  file: SurfCorr2.0.benchmarks.bins.zip
  checksum: sha256:ee007e8bae590f3aef226fd44178714481dd6233f2b1988c86af892d2ad0bbc5
  size: 184 MB
  find: CorrsBenchmark
  into: CorrsBenchmark

samba:
  title: Samba
  terms: Research only.
  address: https://groups.csail.mit.edu/graphics/mesh_animation/T_samba/meshes.tgz
  file: meshes.tgz
  size: about 110 MB unpacked
  find: meshes
  into: T_samba/meshes

faust:
  title: Remeshed FAUST
  terms: Research only; FAUST's terms apply.
  address: https://github.com/llorz/SGA18_orientation_BCICP_dataset/archive/ca33927be7147ba7070ac5457fd3084967931b48.zip
  file: SGA18_orientation_BCICP_dataset.zip
  size: 130 MB unpacked
  find: FAUST
  into: Dataset/FAUST

pfarm:
  title: PFARM
  terms: Research only; FAUST's and SMPL's terms apply.
  address: https://raw.githubusercontent.com/pvnieo/cp2p-pfarm-benchmark/af712400f70a962ce8325a65ffbf09948de312b7/pfarm/pfarm.zip
  file: pfarm.zip
  checksum: sha256:13604a23a77a523a85f89cef878a747d2d83934dd55947c78aed6dadceaf8429
  size: 4 MB
  into: PFARM/pfarm.zip

topkids:
  title: TOPKIDS
  terms: Research only.
  page: its authors (SHREC'16, Matching of Deformable Shapes with Topological Noise)
  file: TOPKIDS.zip
  size: about 25 MB at low resolution
  find: TOPKIDS
  into: TOPKIDS
  layout: low resolution/kid<number>.off and kid<number>_ref.txt
