import { randomBytes } from 'node:crypto';
import { digestOf } from '../../api/digest.ts';
import { INSTALLATION_NAME } from '../../api/names.ts';
import { nextSeals, SEALS_ANNOTATION } from '../../api/seals.ts';
import { formatHookPath, type HookPath, type Route } from '../../installation/hook-path.ts';
import { CONFIGURATION, newToken, ONLY_CONFIGURATION, ROTATE_ANNOTATION } from '../../installation/path-tokens.ts';
import { awaitInForce, PROBE_STAMP } from '../../installation/probe.ts';
import { CHANGING, REVISION_ANNOTATION } from '../../installation/published-revision.ts';
import { hasCode, unless } from '../../kube/errors.ts';
import { Informer } from '../../kube/informer.ts';
import type { ObjectMeta } from '../../kube/objects.ts';
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from '../../kube/resources.ts';
import type { ClientConfig } from '../../kube/webhooks.ts';
import type { ControllerContext } from '../context.ts';
import { fitted } from './fitting.ts';
import { RewriteBackoff } from './rewrite-backoff.ts';
import { PathPacer } from './path-pacer.ts';
import { probeHook, webhookOf, type Hook } from './webhooks.ts';

export const CONFIGURATIONS = { validate: VALIDATING_WEBHOOKS, mutate: MUTATING_WEBHOOKS } as const;

const ROUTES: readonly Route[] = ['validate', 'mutate'];
const SERVICE_PORT = 443;

/** A write loses only to a replica's request for a new path, or to a person's edit. */
const MAX_ATTEMPTS = 5;

export interface PublisherOptions {
  /** Registered instead of the Service. */
  readonly url: string | undefined;
  readonly rotateEveryMs: number;
}

export interface Publication {
  readonly hooks: Readonly<Record<Route, readonly Hook[]>>;
  readonly caBundle: string;
  readonly revision: string;
  /** Whether replicas must learn of this revision even if the hooks are as they were. */
  readonly hasNewRules: boolean;
  /** See `Seals.ids`. */
  readonly seals: readonly string[];
}

interface Written {
  readonly content: string;
  readonly revision: string;
  readonly probeLabel: string;
  /** Undefined for a configuration that did not exist. */
  readonly stored: Readonly<Partial<Record<Route, ObjectMeta>>>;
}

/** Fills the two webhook configurations. It never creates one, so deleting them is a switch that stays off. */
export class Publisher {
  readonly synced: Promise<unknown>;
  readonly #context: ControllerContext;
  readonly #options: PublisherOptions;
  readonly #watched: Readonly<Record<Route, Informer<ObjectMeta>>>;
  readonly #wake: () => void;
  readonly #backoff = new RewriteBackoff();
  #rewriteTimer: NodeJS.Timeout | undefined;
  readonly #pacer: PathPacer;
  #token = newToken();
  #written: Written | undefined;
  /** Counts the events that made `#written` doubtful, since one may come while a write is under way. */
  #losses = 0;
  #isInForce = false;

  /** `wake` is called when `publish` has work although the rules have not changed. */
  constructor(context: ControllerContext, options: PublisherOptions, wake: () => void) {
    this.#context = context;
    this.#options = options;
    this.#wake = wake;
    this.#pacer = new PathPacer(wake);
    const selection = { ...ONLY_CONFIGURATION, metadataOnly: true };
    const watch = (route: Route): Informer<ObjectMeta> =>
      new Informer(context, CONFIGURATIONS[route], selection, ({ metadata }) => metadata);
    this.#watched = { validate: watch('validate'), mutate: watch('mutate') };
    const rotate = (): void => {
      this.#token = newToken();
      wake();
    };
    for (const route of ROUTES) {
      this.#watched[route].onChange((now, before) => {
        // Gone may be older news than our last write, so only another write can tell. An etcd restore lowers a generation.
        if (!now || (now.generation ?? 0) < (before?.generation ?? 0)) {
          this.#written = undefined;
          this.#losses++;
        }
        const wasAsked =
          now && before && now.annotations?.[ROTATE_ANNOTATION] !== before.annotations?.[ROTATE_ANNOTATION];
        (wasAsked ? rotate : wake)();
      });
    }
    const timer = setInterval(rotate, options.rotateEveryMs);
    context.signal.addEventListener('abort', () => {
      clearInterval(timer);
      clearTimeout(this.#rewriteTimer);
    });
    this.synced = Promise.all(ROUTES.map((route) => this.#watched[route].start().synced));
  }

  /** Returns the routes whose configuration exists, once they are in force. Throws if that cannot be confirmed. */
  async publish(publication: Publication): Promise<Route[]> {
    const { client, signal } = this.#context;
    const { hooks, caBundle, revision, hasNewRules, seals } = publication;
    const content = digestOf([hooks, caBundle, seals, this.#token]);
    let written = this.#written;
    const isBehind = this.#pacer.isDue || (hasNewRules && written?.revision !== revision);
    if (written?.content !== content || isBehind || this.#mustUndoEdit(written)) {
      this.#written = undefined;
      this.#isInForce = false;
      const losses = this.#losses;
      written = await this.#write(publication, content);
      if (losses === this.#losses) this.#written = written;
    }
    const { stored, probeLabel } = written;
    const routes = ROUTES.filter((route) => stored[route]);
    if (!this.#isInForce && routes.length > 0) await awaitInForce(client, routes, probeLabel, signal);
    this.#isInForce = true;
    return routes;
  }

  /** False also while backing off from a writer that keeps editing. `wake` is then called when that ends. */
  #mustUndoEdit(written: Written): boolean {
    const route = this.#editedRoute(written);
    if (!route) return false;
    const waitMs = this.#backoff.take(performance.now());
    if (waitMs === 0) return true;
    clearTimeout(this.#rewriteTimer);
    this.#rewriteTimer = setTimeout(this.#wake, waitMs);
    const { apiVersion, kind } = CONFIGURATIONS[route];
    const message =
      `Something keeps changing ${kind} ${INSTALLATION_NAME}, so Kubehold now waits up to a minute before it puts its ` +
      `rules back. To see what: kubectl get ${kind.toLowerCase()} ${INSTALLATION_NAME} -o yaml --show-managed-fields`;
    const about = { apiVersion, kind, ...CONFIGURATION, uid: written.stored[route]?.uid };
    this.#context.events.emit(about, 'Warning', 'ConfigurationContested', message);
    this.#context.log.warn(message);
    return false;
  }

  #editedRoute({ stored }: Written): Route | undefined {
    return ROUTES.find((route) => {
      const seen = this.#watched[route].get(CONFIGURATION);
      return seen && (seen.uid !== stored[route]?.uid || (seen.generation ?? 0) > (stored[route].generation ?? 0));
    });
  }

  async #write(publication: Publication, content: string): Promise<Written> {
    const { hooks, caBundle, revision } = publication;
    const probeLabel = randomBytes(4).toString('hex');
    const forRules = { token: this.#token, revision: this.#pacer.segmentFor(revision), stamp: 'rules' };
    const forProbe = { token: this.#token, revision: CHANGING, stamp: PROBE_STAMP };
    const write = (route: Route): Promise<ObjectMeta | undefined> => {
      const addressed = (hook: Hook, path: Omit<HookPath, 'scope'>): object =>
        webhookOf(hook, route, this.#clientConfig(formatHookPath(route, { ...path, scope: hook.scope }), caBundle));
      const webhooks = fitted(hooks[route], caBundle, this.#context.boundaries.excludedNamespaces).map((hook, index) =>
        addressed(hook, { ...forRules, number: judgesDeletions(hook) ? index : undefined }),
      );
      return this.#store(route, [...webhooks, addressed(probeHook(probeLabel), forProbe)], publication);
    };
    const [validate, mutate] = await Promise.all(ROUTES.map(write));
    return { content, revision, probeLabel, stored: { validate, mutate } };
  }

  /** Guarded by the resourceVersion, or a leader that was frozen here would wake and undo its successor's work. */
  async #store(route: Route, webhooks: object[], { revision, seals }: Publication): Promise<ObjectMeta | undefined> {
    const { client } = this.#context;
    for (let attempt = 1; ; attempt++) {
      const stored = await client.get(CONFIGURATIONS[route], CONFIGURATION, { metadataOnly: true });
      if (!stored) return undefined;
      const { resourceVersion } = stored.metadata;
      // The probe's label makes every write raise the generation.
      const annotations = { [REVISION_ANNOTATION]: revision, [SEALS_ANNOTATION]: nextSeals(stored.metadata, seals) };
      const patch = { metadata: { resourceVersion, annotations }, webhooks };
      try {
        return (await unless([404], client.mergePatch(CONFIGURATIONS[route], CONFIGURATION, patch)))?.metadata;
      } catch (error) {
        if (!hasCode(error, 409) || attempt === MAX_ATTEMPTS) throw error;
      }
    }
  }

  #clientConfig(path: string, pem: string): ClientConfig {
    const caBundle = Buffer.from(pem).toString('base64');
    const { url } = this.#options;
    if (url) return { caBundle, url: url.replace(/\/$/, '') + path };
    const namespace = this.#context.boundaries.ownNamespace;
    return { caBundle, service: { namespace, name: INSTALLATION_NAME, path, port: SERVICE_PORT } };
  }
}

function judgesDeletions({ scope, rules }: Hook): boolean {
  return scope === 'enforce' && rules.some(({ operations }) => operations.includes('DELETE'));
}
