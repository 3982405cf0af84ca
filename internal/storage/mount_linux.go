package storage

import "golang.org/x/sys/unix"

func filesystemKindOf(path string) filesystemKind {
	const zfs, lustre, gpfs = 0x2FC12FC1, 0x0BD00BD0, 0x47504653
	var system unix.Statfs_t
	if unix.Statfs(path, &system) != nil {
		return otherFilesystem
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, zfs,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return onDisk
	case unix.NFS_SUPER_MAGIC, lustre, gpfs:
		return overNetwork
	case unix.FUSE_SUPER_MAGIC:
		return inUserSpace
	}
	return otherFilesystem
}
