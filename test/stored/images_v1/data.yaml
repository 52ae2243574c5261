version: 1
train: train.txt
val: val.txt
names:
  0: box
