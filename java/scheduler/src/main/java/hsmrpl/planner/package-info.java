/** The fish-swarm planner on its own. It needs neither Hadoop nor a {@link hsmrpl.Kernel}. */
package hsmrpl.planner;
