/** A scan that is over sooner needs no progress. */
const QUIET_MS = 1_000;

/** A log gets a new line each time, so it is told less often than a terminal. */
const LOG_INTERVAL_MS = 5_000;
const TERMINAL_INTERVAL_MS = 200;

/** Shows `status` on stderr for as long as `work` takes. */
export async function withProgress<T>(status: () => string, work: Promise<T>): Promise<T> {
  const { stderr } = process;
  const clear = stderr.isTTY ? '\r\u001B[K' : '';
  let isShown = false;
  const show = (): void => {
    isShown = true;
    stderr.write(stderr.isTTY ? `${clear}${status()}` : `${status()}\n`);
    timer = setTimeout(show, stderr.isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS);
  };
  let timer = setTimeout(show, stderr.isTTY ? QUIET_MS : LOG_INTERVAL_MS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    if (isShown) stderr.write(clear);
  }
}
