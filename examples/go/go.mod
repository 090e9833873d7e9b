module example.com/opfxclient

go 1.19
