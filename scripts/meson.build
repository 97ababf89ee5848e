install_data('create_table.sh', install_dir: data_folder, install_mode: 'rwxr-xr-x')
install_data('completions/hbase-presplit.bash', rename: 'hbase-presplit',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')
install_data('completions/_hbase-presplit', install_dir: get_option('zsh_completions'))
