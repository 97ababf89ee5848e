#!/bin/sh
# Stands in for OpenTSDB's script of this name: the same variables give the same tables.
# Arguments go to `hbase-presplit create`:
#
#   COMPRESSION=SNAPPY create_table.sh --uid-range 5000 --regions 30
#
# Where nothing else names the cluster, it goes by HBASE_CONF_DIR or HBASE_HOME, as the original does.
# Unlike the original, it has no default codec, since stock HBase cannot load LZO.
set -eu

# Prints a setting, with its value as data. An empty value leaves the setting out.
setting() {
    [ -z "$2" ] || printf '%s = "%s"; ' "$1" "$(printf '%s' "$2" | sed 's/[\\"]/\\&/g')"
}

# Without a word on how to cut, each table gets one region, as from the original.
regions=1
for argument; do
    case ${argument%%=*} in
    --regions | --uid-range | --inventory | --opentsdb-conf) regions= ;;
    esac
done

{
    printf 'opentsdb = { '
    setting data_table "${TSDB_TABLE-}"
    setting uid_table "${UID_TABLE-}"
    setting tree_table "${TREE_TABLE-}"
    setting meta_table "${META_TABLE-}"
    setting compression "${COMPRESSION-}"
    setting bloom "${BLOOMFILTER-}"
    setting encoding "${DATA_BLOCK_ENCODING-}"
    setting ttl "${TSDB_TTL:-FOREVER}"
    setting regions "$regions"
    printf '};\n'
} | HBASE_PRESPLIT_DROP_IN=1 hbase-presplit create - "$@"
