# shellcheck shell=bash
# Fresh Debian 12 roots, each with an ordinary user named `user`. Needs root.
# Their mounts exist only in a namespace that ends with the command, and none shows a folder of
# this machine, so removing a root can remove nothing else.

# The Debian 12 mirror that this machine's apt uses.
apt_mirror() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p
}

# bootstrap FOLDER MIRROR
bootstrap() {
    quietly debootstrap --variant=minbase bookworm "$1" "$2" || return
    # The same way to the mirror as this machine's.
    apt-config dump | grep -E '^Acquire::(https?::|Check-)' >"$1/etc/apt/apt.conf.d/90host"
    cp /etc/hosts "$1/etc/hosts"
    # Packages start no service, and do not wait for the disk.
    printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d"
    chmod +x "$1/usr/sbin/policy-rc.d"
    echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/unsafe-io"
    as_root "$1" useradd --create-home --shell /bin/bash user
}

# as_root FOLDER COMMAND...
# Not chroot, under which the kernel refuses the user namespace of Chromium's sandbox.
as_root() {
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --mount --propagation private --pid --fork --kill-child bash -ec '
        mount --bind "$1" "$1"
        cd "$1"
        mount -t proc proc proc
        mount -t sysfs -o ro sysfs sys
        mount -t tmpfs tmpfs dev/shm
        mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
        pivot_root . mnt
        hash -r
        umount --lazy /mnt
        env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive "${@:2}"
        exit' - "$@" </dev/null
}

# as_user FOLDER SCRIPT: runs shell text in the user's home.
as_user() {
    as_root "$1" setpriv --reuid user --regid user --init-groups --reset-env \
        env --chdir /home/user LANG=C.UTF-8 bash -ec "$2"
}

# apt_install FOLDER PACKAGE...
apt_install() {
    quietly as_root "$1" apt-get update &&
        quietly as_root "$1" apt-get install --yes --no-install-recommends "${@:2}"
}
