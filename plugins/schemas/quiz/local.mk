dist_conf_DATA += conf/cartridge.json
