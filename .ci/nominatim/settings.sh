# Shared by install, start and stop. Everything they make lies outside the checkout, where `postgres` can reach it.
scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
home=${GEO_NOMINATIM_HOME:-/var/tmp/blogger-geo-nominatim}
http_port=${GEO_NOMINATIM_PORT:-18188}
database_port=${GEO_NOMINATIM_DATABASE_PORT:-54188}
nominatim_version=5.3.3

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# PostgreSQL refuses to run as root.
postgres_tool() {
    local tool=/usr/lib/postgresql/15/bin/$1
    shift
    if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$tool" "$@"); else "$tool" "$@"; fi
}
