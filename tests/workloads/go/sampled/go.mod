module sampled

go 1.17
