import { until } from './until.ts';

/** Longer than any test. */
const WATCH_SECONDS = 600;

/**
 * Watches these kinds from now on, and notes by UID the resourceVersion at which each object began to be deleted
 * and at which it was gone. All kinds share one etcd here, so the numbers can be compared.
 */
export async function watchRemovals(cluster, kinds, signal) {
  const began = new Map();
  const gone = new Map();
  let failure;
  const onEvent = ({ type, object: { metadata } }) => {
    const version = Number(metadata.resourceVersion);
    if ((type === 'DELETED' || metadata.deletionTimestamp) && !began.has(metadata.uid))
      began.set(metadata.uid, version);
    if (type === 'DELETED') gone.set(metadata.uid, version);
  };
  for (const kind of kinds) {
    const resource = await cluster.resource(kind);
    const { resourceVersion } = (await cluster.client.pages(resource).next()).value;
    cluster.client
      .until(signal)
      .watch(resource, { resourceVersion, seconds: WATCH_SECONDS }, { onOpen: () => {}, onEvent })
      .catch((error) => (failure = error));
  }
  const lifeOf = async ({ metadata: { uid } }) => {
    await until(() => {
      if (failure) throw failure;
      return gone.has(uid);
    });
    return { began: began.get(uid), gone: gone.get(uid) };
  };
  // Both wait until the watches have seen the two objects go.
  return {
    wentInOrder: async (holder, held) => (await lifeOf(holder)).gone < (await lifeOf(held)).began,
    async wentWhileTerminating(holder, held) {
      const [first, second] = [await lifeOf(holder), await lifeOf(held)];
      return first.began < second.began && second.began < first.gone;
    },
  };
}
