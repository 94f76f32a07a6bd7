"""The offline side of stetho: data sets, parity, training and evaluation."""
