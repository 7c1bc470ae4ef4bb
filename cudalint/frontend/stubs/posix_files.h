// What POSIX says of a file, as on 64-bit Linux. Its size is an input.
//
// Mentioned as: stat/st_size stat/st_mode stat/st_mtime
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

struct stat {
  unsigned long st_dev, st_ino, st_nlink;
  unsigned st_mode, st_uid, st_gid;
  unsigned long st_rdev;
  long st_size, st_blksize, st_blocks;
  timespec st_atim, st_mtim, st_ctim;
  long __reserved[3];
};
#define st_atime st_atim.tv_sec
#define st_mtime st_mtim.tv_sec
#define st_ctime st_ctim.tv_sec

#define S_IFMT 0170000
#define S_IFDIR 0040000
#define S_IFREG 0100000
#define S_ISDIR(mode) (((mode) & S_IFMT) == S_IFDIR)
#define S_ISREG(mode) (((mode) & S_IFMT) == S_IFREG)

int stat(const char *path, struct stat *status), lstat(const char *path, struct stat *status);
int fstat(int descriptor, struct stat *status);

#pragma clang force_cuda_host_device end
