/** For a release that no caller waits on. No data depends on it, and a lost device has failed its commands already. */
export function releaseOrWarn(release: () => void): void {
  try {
    release();
  } catch (error) {
    process.emitWarning(`tsycl could not release a handle: ${(error as Error).message}`);
  }
}
