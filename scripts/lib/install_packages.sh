#!/usr/bin/env bash
# Installs Debian packages, as root. The servers among them are only for the tests, which start
# their own copies: those that are new here get no running service, none at boot, and no database.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive PATH=$PATH:/usr/sbin:/sbin

policy=/usr/sbin/policy-rc.d
no_cluster=/etc/postgresql-common/createcluster.d/sonde-setup.conf
new_services=()
temporary=()

clean_up() {
    rm -f "${temporary[@]}"
    for service in "${new_services[@]}"; do
        [[ ! -e /etc/init.d/$service ]] || update-rc.d "$service" disable
    done
}
trap clean_up EXIT

for service in nginx postgresql; do
    [[ -e /etc/init.d/$service || " $*" != *" $service"* ]] || new_services+=("$service")
done
# A policy that is there already is the administrator's.
if [[ ${#new_services[@]} -gt 0 && ! -e $policy && ! -L $policy ]]; then
    temporary+=("$policy")
    printf '#!/bin/sh\ncase "$*" in *nginx* | *postgresql*) exit 101 ;; esac\n' >"$policy"
    chmod 755 "$policy"
fi
if [[ " $*" == *" postgresql-"* ]]; then
    temporary+=("$no_cluster")
    install -D -m 644 <(echo "create_main_cluster = false") "$no_cluster"
fi

apt=(apt-get -qq -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3 -o Dpkg::Use-Pty=0)
# One broken source in the user's list need not stop the packages that come from the others.
"${apt[@]}" update || echo "setup: apt-get update failed; trying the lists at hand" >&2
"${apt[@]}" install --yes --no-install-recommends "$@" >/dev/null
