# Writes OUTPUT, which defines what schema.h declares from the files in FOLDER.
file(GLOB files ${FOLDER}/*.sql)
set(rows "")
foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
    string(APPEND rows "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"server/cluster/schema.h\"

const vx_migration vx_cluster_schema[] = {
${rows}};
const size_t vx_cluster_schema_count = VX_COUNT(vx_cluster_schema);
")
