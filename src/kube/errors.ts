/** A request that failed. `code` is the HTTP status, or 0 when no answer came. */
export class KubeError extends Error {
  override readonly name = 'KubeError';
  readonly code: number;
  readonly reason: string;
  /** Whether the answer names an object. A 404 that does not is about the kind or its version. */
  readonly namesObject: boolean;

  constructor(code: number, reason: string, message: string, options?: ErrorOptions & { namesObject?: boolean }) {
    super(withoutWebhookPaths(message), options);
    this.namesObject = options?.namesObject ?? false;
    this.code = code;
    this.reason = reason;
  }
}

/** The API server quotes a webhook's URL when a call to it fails, and a webhook's path may be a secret. */
export function withoutWebhookPaths(message: string): string {
  return message.replace(/(Post \\?"https:\/\/[^/"]+)\/[^"\\]*/g, '$1/...');
}

export function hasCode(error: unknown, ...codes: number[]): error is KubeError {
  return error instanceof KubeError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Resolves to undefined where the request fails with one of these codes. */
export async function unless<T>(codes: readonly number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}
