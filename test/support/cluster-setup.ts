import { CONTROL_PLANE, findBinaries, HELM, MissingBinariesError } from '../../src/sandbox/binaries.ts';

/** Finds or installs the binaries once, before any file that needs them runs. */
export async function setup(project) {
  try {
    project.provide('binaries', {
      ...(await findBinaries(CONTROL_PLANE, process.env)),
      ...(await findBinaries(HELM, process.env)),
    });
  } catch (error) {
    if (!(error instanceof MissingBinariesError) || process.env.CI === 'true') throw error;
    // A pattern that matches no name reports every test as skipped, and runs no hooks.
    project.config.testNamePattern = /(?!)/;
    const rule = '!'.repeat(100);
    const warn = () => console.warn(`\n${rule}\nSKIPPED ALL ${project.name} TESTS: ${error.message}\n${rule}\n`);
    warn();
    return warn;
  }
}
