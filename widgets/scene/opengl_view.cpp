#include <QOffscreenSurface>
#include <QOpenGLBuffer>
#include <QOpenGLContext>
#include <QOpenGLFramebufferObject>
#include <QOpenGLFunctions>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>
#include <QPainter>

#include "widgets/scene/meshes.h"
#include "widgets/scene/scene_views.h"
#include "widgets/style/theme.h"

namespace ballast {
namespace {

QSurfaceFormat sceneFormat() {
  QSurfaceFormat format;
  format.setVersion(3, 3);
  format.setProfile(QSurfaceFormat::CoreProfile);
  return format;
}

/// All that lives on the graphics card.
class Renderer : protected QOpenGLFunctions {
 public:
  Renderer() {
    initializeOpenGLFunctions();
    for (const auto& [program, fragment] : {std::pair(&solidProgram_, ":/shaders/solid.frag"),
                                            std::pair(&groundProgram_, ":/shaders/ground.frag")}) {
      program->addCacheableShaderFromSourceFile(QOpenGLShader::Vertex, ":/shaders/scene.vert");
      program->addCacheableShaderFromSourceFile(QOpenGLShader::Fragment, fragment);
      program->link();
    }
    std::vector<Vertex> vertices;
    for (const auto& mesh : {unitMesh(Solid::Kind::Ball), unitMesh(Solid::Kind::Cylinder),
                             unitMesh(Solid::Kind::Box), unitGround()}) {
      vertices.insert(vertices.end(), mesh.begin(), mesh.end());
      meshStarts_.push_back(static_cast<int>(vertices.size()));
    }
    layout_.create();
    const QOpenGLVertexArrayObject::Binder bound(&layout_);
    buffer_.create();
    buffer_.bind();
    buffer_.allocate(vertices.data(), static_cast<int>(vertices.size() * sizeof(Vertex)));
    for (const int attribute : {0, 1}) {
      solidProgram_.enableAttributeArray(attribute);
      solidProgram_.setAttributeBuffer(attribute, GL_FLOAT, attribute * int{sizeof(QVector3D)}, 3,
                                       sizeof(Vertex));
    }
  }

  void draw(const Stage& stage, const QMatrix4x4& viewProjection) {
    const QColor& sky = Theme::current().sky;
    glClearColor(sky.redF(), sky.greenF(), sky.blueF(), 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    const QOpenGLVertexArrayObject::Binder bound(&layout_);
    drawGround(stage, viewProjection);
    drawSolids(stage, viewProjection);
  }

 private:
  static constexpr int kGroundMesh = 3;
  static constexpr QVector3D kToLight = {-0.35F, 1, 0.55F};

  void drawMesh(int mesh) {
    glDrawArrays(GL_TRIANGLES, meshStarts_[mesh], meshStarts_[mesh + 1] - meshStarts_[mesh]);
  }

  /// Shadows are the solids, flattened onto the ground along the light and painted as darker
  /// ground. That needs no shadow map, which matters in software rendering.
  void drawGround(const Stage& stage, const QMatrix4x4& viewProjection) {
    const float radius = 4.5F * std::max(stage.halfWidth, stage.halfHeight);
    const QVector3D centre(stage.focus.x(), stage.groundLevel, 0);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_BLEND);
    glEnable(GL_CULL_FACE);
    groundProgram_.bind();
    groundProgram_.setUniformValue("viewProjection", viewProjection);
    groundProgram_.setUniformValue("groundColour", Theme::current().ground);
    groundProgram_.setUniformValue("skyColour", Theme::current().sky);
    groundProgram_.setUniformValue("spacing", stage.gridSpacing);
    groundProgram_.setUniformValue("centre", centre);
    groundProgram_.setUniformValue("radius", radius);
    QMatrix4x4 ground;
    ground.translate(centre);
    ground.scale(radius);
    groundProgram_.setUniformValue("placement", ground);
    groundProgram_.setUniformValue("light", 1.0F);
    drawMesh(kGroundMesh);

    const float level = stage.groundLevel;
    const QMatrix4x4 flatten(1, -kToLight.x(), 0, kToLight.x() * level,  //
                             0, 0, 0, level,                             //
                             0, -kToLight.z(), 1, kToLight.z() * level,  //
                             0, 0, 0, 1);
    groundProgram_.setUniformValue("light", 0.76F);
    for (const Solid& solid : stage.solids) {
      if (!solid.castsShadow) continue;
      groundProgram_.setUniformValue("placement", flatten * placementOf(solid));
      drawMesh(static_cast<int>(solid.kind));
    }
  }

  void drawSolids(const Stage& stage, const QMatrix4x4& viewProjection) {
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    solidProgram_.bind();
    solidProgram_.setUniformValue("viewProjection", viewProjection);
    solidProgram_.setUniformValue("toLight", kToLight.normalized());
    // What can be seen through comes last, over what is behind it.
    for (const bool opaque : {true, false}) {
      for (const Solid& solid : stage.solids) {
        if ((solid.colour.alpha() == 255) != opaque) continue;
        solidProgram_.setUniformValue("placement", placementOf(solid));
        solidProgram_.setUniformValue("colour", solid.colour);
        drawMesh(static_cast<int>(solid.kind));
      }
    }
  }

  QOpenGLShaderProgram solidProgram_;
  QOpenGLShaderProgram groundProgram_;
  QOpenGLVertexArrayObject layout_;
  QOpenGLBuffer buffer_;
  std::vector<int> meshStarts_ = {0};
};

/// The context and the shaders, which all views share, since making them takes a while.
struct Graphics {
  Graphics() {
    context.setFormat(sceneFormat());
    surface.setFormat(sceneFormat());
    surface.create();
    const bool ready = context.create() && !context.isOpenGLES() &&
                       context.format().version() >= sceneFormat().version() &&
                       context.makeCurrent(&surface);
    if (ready) renderer = std::make_unique<Renderer>();
  }

  QOffscreenSurface surface;
  QOpenGLContext context;
  std::unique_ptr<Renderer> renderer;  ///< Null where OpenGL 3.3 cannot be had.
};

std::shared_ptr<Graphics> sharedGraphics() {
  static std::weak_ptr<Graphics> existing;
  std::shared_ptr<Graphics> graphics = existing.lock();
  if (!graphics) existing = graphics = std::make_shared<Graphics>();
  return graphics;
}

/// Renders into a framebuffer of its own, and shows that as a picture. A QOpenGLWidget would send
/// the whole window through OpenGL for every frame, which without a graphics card costs more than
/// the scene itself.
class OpenGlView final : public QWidget {
 public:
  OpenGlView(const Stage& stage, const Camera& camera) : stage_(stage), camera_(camera) {
    setAttribute(Qt::WA_OpaquePaintEvent);
  }
  OpenGlView(const OpenGlView&) = delete;
  OpenGlView& operator=(const OpenGlView&) = delete;
  // The members below free their objects in the current context.
  ~OpenGlView() override {
    if (works()) graphics_->context.makeCurrent(&graphics_->surface);
  }

  bool works() const { return graphics_->renderer != nullptr; }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    const QSize pixels = size() * devicePixelRatio();
    graphics_->context.makeCurrent(&graphics_->surface);
    if (picture_.size() != pixels) allocate(pixels);
    QOpenGLFunctions* gl = graphics_->context.functions();
    sampled_->bind();
    gl->glViewport(0, 0, pixels.width(), pixels.height());
    // OpenGL's rows run upward and a picture's downward, so the scene is drawn upside down.
    QMatrix4x4 flip;
    flip.scale(1, -1, 1);
    gl->glFrontFace(GL_CW);
    graphics_->renderer->draw(stage_, flip * camera_.viewProjection(stage_, size()));
    QOpenGLFramebufferObject::blitFramebuffer(resolved_.get(), sampled_.get());
    resolved_->bind();
    gl->glReadPixels(0, 0, pixels.width(), pixels.height(), GL_RGBA, GL_UNSIGNED_BYTE,
                     picture_.bits());
    QPainter(this).drawImage(rect(), picture_);
  }

 private:
  void allocate(QSize pixels) {
    QOpenGLFramebufferObjectFormat format;
    format.setSamples(4);
    format.setAttachment(QOpenGLFramebufferObject::Depth);
    sampled_ = std::make_unique<QOpenGLFramebufferObject>(pixels, format);
    resolved_ = std::make_unique<QOpenGLFramebufferObject>(pixels);
    picture_ = QImage(pixels, QImage::Format_RGBX8888);
  }

  const Stage& stage_;
  const Camera& camera_;
  std::shared_ptr<Graphics> graphics_ = sharedGraphics();
  std::unique_ptr<QOpenGLFramebufferObject> sampled_;
  std::unique_ptr<QOpenGLFramebufferObject> resolved_;
  QImage picture_;
};

}  // namespace

QWidget* makeOpenGlView(const Stage& stage, const Camera& camera) {
  auto view = std::make_unique<OpenGlView>(stage, camera);
  return view->works() ? view.release() : nullptr;
}

}  // namespace ballast
