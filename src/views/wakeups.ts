import { getOrInsert } from '../kube/maps.ts';
import { kindKey, type Identity, type Kind } from '../kube/objects.ts';

/** Names something that can change. Whoever has read it subscribes to it; whoever sees it change announces it. */
export const topics = {
  /** An object gained or lost this key, or one that has it began terminating or went. */
  key: (projectionId: string, key: string): string => `key ${projectionId} ${key}`,
  /** A policy for this kind, or a Usage that selects objects of it, changed. */
  rulesFor: (kind: Kind): string => `rules ${kindKey(kind)}`,
  /** A Usage that names this object changed. Namesakes in other namespaces share the topic. */
  usagesOf: (object: Identity): string => `rules ${kindKey(object)}/${object.name}`,
  /** The namespace's labels or its freeze changed, or it began terminating. */
  namespace: (name: string): string => `namespace ${name}`,
  /** An indexed object in this namespace changed in a way that bears on holds. */
  contentsOf: (namespace: string): string => `contents ${namespace}`,
  /** A budget changed, tripped or was resumed. */
  budgets: 'budgets',
  /** A CRD came, went or changed. */
  kinds: 'kinds',
  /** The API server forbade a read. */
  forbidden: 'forbidden',
  /** Topics may have been missed, because a kind was listed again. */
  everything: 'everything',
} as const;

export interface TopicSource {
  onTopic(listener: (topic: string) => void, signal: AbortSignal): void;
}

/** Wakes a controller's keys when something that their last reconcile read has changed. */
export class Wakeups {
  readonly #keysByTopic = new Map<string, Set<string>>();
  readonly #topicsByKey = new Map<string, Set<string>>();

  constructor(source: TopicSource, wake: (key: string) => void, signal: AbortSignal) {
    source.onTopic((topic) => {
      const keys = topic === topics.everything ? this.#topicsByKey.keys() : (this.#keysByTopic.get(topic) ?? []);
      for (const key of keys) wake(key);
    }, signal);
  }

  /** Drops the key's subscriptions and returns a function that adds one. Subscribe before reading, not after. */
  renew(key: string): (topic: string) => void {
    this.forget(key);
    const subscribed = new Set<string>();
    this.#topicsByKey.set(key, subscribed);
    return (topic) => {
      if (this.#topicsByKey.get(key) !== subscribed) return;
      subscribed.add(topic);
      getOrInsert(this.#keysByTopic, topic, () => new Set()).add(key);
    };
  }

  forget(key: string): void {
    for (const topic of this.#topicsByKey.get(key) ?? []) {
      const keys = this.#keysByTopic.get(topic);
      keys?.delete(key);
      if (keys?.size === 0) this.#keysByTopic.delete(topic);
    }
    this.#topicsByKey.delete(key);
  }
}
