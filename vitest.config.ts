import { defineConfig } from 'vitest/config';

// A control plane starts in about 5 s on two idle cores. These limits only end a hang, so they leave room for a busy machine.
const onControlPlane = { globalSetup: ['test/support/cluster-setup.ts'], testTimeout: 120_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    globalSetup: ['test/support/global-setup.ts'],
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/unit/**/*.test.ts'],
          testTimeout: 30_000,
          maxWorkers: 2,
          sequence: { groupOrder: 0 },
        },
      },
      {
        test: {
          name: 'cluster',
          include: ['test/cluster/**/*.test.ts'],
          ...onControlPlane,
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          name: 'extended',
          include: ['test/extended/**/*.test.ts'],
          ...onControlPlane,
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          name: 'faults',
          include: ['test/faults/**/*.test.ts'],
          ...onControlPlane,
          maxWorkers: 1,
          sequence: { groupOrder: 2 },
        },
      },
      {
        test: {
          name: 'etcd35',
          include: ['test/etcd35/**/*.test.ts', 'test/cluster/{consistency,strict-reads}.test.ts'],
          ...onControlPlane,
          // Those in its own folder wait for over a minute, and take no core meanwhile.
          maxWorkers: 4,
          sequence: { groupOrder: 3 },
        },
      },
      {
        test: {
          name: 'deploy-tools',
          include: ['test/deploy-tools/**/*.test.ts'],
          ...onControlPlane,
          globalSetup: ['test/deploy-tools/setup.ts'],
          // A case mostly waits, for a Pod or for a restore.
          maxConcurrency: 12,
          sequence: { groupOrder: 9 },
        },
      },
    ],
  },
});
