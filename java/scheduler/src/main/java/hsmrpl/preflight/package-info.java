/** What running the jar does: it checks an installation before any restart. */
package hsmrpl.preflight;
