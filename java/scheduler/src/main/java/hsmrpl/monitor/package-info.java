/**
 * What operators and users see of the scheduler: why each app waits, and metrics. Nothing here runs
 * within a heartbeat or has any say in a decision.
 */
package hsmrpl.monitor;
