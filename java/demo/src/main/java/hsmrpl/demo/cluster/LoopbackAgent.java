package hsmrpl.demo.cluster;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * A Java agent that keeps listeners off the network. The shuffle service and a MapReduce master's
 * three servers bind the wildcard address, and Hadoop has no setting for any of them.
 */
public final class LoopbackAgent implements ClassFileTransformer {
  /** The system property that names the host to bind in place of the wildcard. */
  static final String HOST_PROPERTY = "hsmrpl.demo.host";

  private static final List<String> LISTENERS =
      Arrays.asList(
          "org/apache/hadoop/ipc/Server",
          "org/eclipse/jetty/server/ServerConnector",
          "io/netty/channel/socket/nio/NioServerSocketChannel");

  private LoopbackAgent() {}

  /** Entry point for {@code -javaagent}. */
  public static void premain(String arguments, Instrumentation jvm) {
    jvm.addTransformer(new LoopbackAgent());
  }

  /** Entry point for {@code java -jar}. */
  public static void agentmain(String arguments, Instrumentation jvm) {
    premain(arguments, jvm);
  }

  /** Called by the rewritten classes on each address that they are about to bind. */
  public static SocketAddress narrow(SocketAddress wanted) {
    InetSocketAddress address = (InetSocketAddress) wanted;
    if (address.isUnresolved() || !address.getAddress().isAnyLocalAddress()) {
      return address;
    }
    return new InetSocketAddress(System.getProperty(HOST_PROPERTY, "localhost"), address.getPort());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
    if (!LISTENERS.contains(name)) {
      return null;
    }
    ClassWriter rewritten = new ClassWriter(0);
    new ClassReader(code).accept(new NarrowClass(rewritten), 0);
    return rewritten.toByteArray();
  }

  private static final class NarrowClass extends ClassVisitor {
    NarrowClass(ClassVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      return new NarrowBinds(super.visitMethod(access, name, descriptor, signature, exceptions));
    }
  }

  /** Turns {@code bind(address, backlog)} into {@code bind(narrow(address), backlog)}. */
  private static final class NarrowBinds extends MethodVisitor {
    NarrowBinds(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean onInterface) {
      if (name.equals("bind") && descriptor.startsWith("(Ljava/net/SocketAddress;I)")) {
        super.visitInsn(Opcodes.SWAP);
        super.visitMethodInsn(
            Opcodes.INVOKESTATIC,
            Type.getInternalName(LoopbackAgent.class),
            "narrow",
            "(Ljava/net/SocketAddress;)Ljava/net/SocketAddress;",
            false);
        super.visitInsn(Opcodes.SWAP);
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, onInterface);
    }
  }
}
